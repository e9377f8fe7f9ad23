#include "loader/known_libraries.h"

#include "base/text.h"

namespace sold {
namespace {

using K = KnownLibrary;
constexpr unsigned kBasicLibc = K::kLibc | K::kAlwaysCarried;
constexpr unsigned kRareLibc = K::kLibc | K::kFitsOnlyItsLibc;

// A name has the traits of every row that it matches. A standalone program stores the rows with
// kAlwaysCarried and kFitsOnlyItsLibc in this order, so a change to those needs a new format.
constexpr KnownLibrary kKnown[] = {
    {"libc.so", K::kLibc | K::kInEveryProcess | K::kInMusl, "libc.so.6", 5},
    {"libm.so", kBasicLibc | K::kInMusl, "libm.so.6", 5},
    {"libdl.so", kBasicLibc | K::kInMusl, "libdl.so.2", 5},
    {"libpthread.so", kBasicLibc | K::kInMusl, "libpthread.so.0", 5},
    {"librt.so", kBasicLibc | K::kInMusl, "librt.so.1", 5},
    {"libutil.so", kBasicLibc | K::kInMusl, "libutil.so.1", 5},
    {"libresolv.so", kBasicLibc, "libresolv.so.2", 5},
    {"libanl.so", kBasicLibc, "libanl.so.1", 5},
    {"libnss_files.so", kBasicLibc, "libnss_files.so.2"},
    {"libnss_dns.so", kBasicLibc, "libnss_dns.so.2"},
    {"libnss_compat.so", kBasicLibc, "libnss_compat.so.2"},
    {"libnss_hesiod.so", K::kLibc},
    {"ld-linux", kRareLibc | K::kInEveryProcess},
    {"ld-musl", kRareLibc | K::kMusl | K::kInMusl},
    {"libc.musl", kRareLibc | K::kMusl | K::kInMusl},
    {"libnss_", K::kFitsOnlyItsLibc},
    {"libmvec.so", kRareLibc, "libmvec.so.1", 24},
    {"libnsl.so.1", kRareLibc, "libnsl.so.1", 5},
    {"libBrokenLocale.so", kRareLibc, "libBrokenLocale.so.1"},
    {"libthread_db.so", kRareLibc, "libthread_db.so.1"},
    {"libcidn.so", K::kFitsOnlyItsLibc},
    {"libc_malloc_debug.so", kRareLibc},
    {"libxnet.so", K::kInMusl},

    {"libgcc_s.so", K::kCompilerRuntime, "libgcc_s.so.1", 5},
    {"libstdc++.so", K::kCompilerRuntime, "libstdc++.so.6", 5},
    {"libatomic.so", K::kCompilerRuntime, "libatomic.so.1", 5},
    {"libc++.so libc++abi.so libgomp.so libomp.so libiomp5.so libgfortran.so libquadmath.so "
     "libasan.so libhwasan.so liblsan.so libtsan.so libubsan.so libclang_rt.",
     K::kCompilerRuntime},

    {"libGL.so", K::kDriver | K::kDispatchesOpenGl, "libGL.so.1", 5},
    {"libGLX.so libEGL.so libOpenGL.so libGLdispatch.so libGLESv1_CM.so libGLESv2.so",
     K::kDriver | K::kDispatchesOpenGl},
    {"libcuda.so libnvcuvid.so libnvoptix.so libnvidia- libGLX_nvidia.so libEGL_nvidia.so",
     K::kDriver},
    {"libvulkan.so libOpenCL.so libdrm.so libdrm_ libgbm.so libva.so libva- libvdpau.so libudev.so",
     K::kDriver | K::kVendorNeutral},
    {"libnuma.so libltdl.so", K::kSharedWithHost},
    {"libGL.so libGLX.so libEGL.so libOpenGL.so libGLESv2.so libvulkan.so libOpenCL.so libgbm.so "
     "libva.so libvdpau.so libwayland-",
     K::kLeadsToGraphics},
    {"libwayland-client.so libwayland-server.so libX11.so libX11-xcb.so libxcb.so libxcb-dri "
     "libxcb-present.so libxshmfence.so libglapi.so libstdc++.so libgcc_s.so libelf.so libexpat.so",
     K::kUsedByGraphicsDrivers},

    {"libz.so", K::kCarriedIfTooNew, "libz.so.1", 5},
    {"libexpat.so", K::kCarriedIfTooNew, "libexpat.so.1", 12},
    {"libX11.so", 0, "libX11.so.6", 5},
    {"libXext.so", 0, "libXext.so.6", 5},
    {"libXrender.so", 0, "libXrender.so.1", 5},
    {"libICE.so", 0, "libICE.so.6", 5},
    {"libSM.so", 0, "libSM.so.6", 5},
    {"libglib-2.0.so", 0, "libglib-2.0.so.0", 5},
    {"libgobject-2.0.so", 0, "libgobject-2.0.so.0", 5},
    {"libgthread-2.0.so", 0, "libgthread-2.0.so.0", 5},
    {"libpython2 libpython3 libpypy", K::kPython},

    // A collector or a sanitizer has to be recognised by the warnings of the files that need it.
    {"libopenblas libscipy_openblas libblas. libblis libflexiblas libmkl_rt libgomp libomp libiomp "
     "libgc. libasan liblsan libtsan",
     K::kSoughtByName},
    {"libgc. libgc-", K::kCollector},

    {"libcudnn.so", 0, "", 0, "libcudnn_"},
    {"libnvrtc.so", 0, "", 0, "libnvrtc-builtins.so."},
    {"libnvrtc.alt.so", 0, "", 0, "libnvrtc-builtins.alt.so."},
    {"libmkl_rt.so", 0, "", 0, "libmkl_"},
    // Where MKL's layers are linked, only its kernels for each processor are opened.
    {"libmkl_core.so", 0, "", 0, "libmkl_avx libmkl_def. libmkl_mc libmkl_vml_"},
    // Programs link against these, or they need an MPI.
    {"libmkl_blacs libmkl_cdft libmkl_scalapack libmkl_sycl", K::kNeverOpened},
    {"librocblas.so", 0, "", 0, "", "ROCBLAS_TENSILE_LIBPATH"},
    {"libhipblaslt.so", 0, "", 0, "", "HIPBLASLT_TENSILE_LIBPATH"},
};

}  // namespace

bool KnownLibrary::Matches(std::string_view name) const {
  for (llvm::StringRef rest = prefixes; !rest.empty();) {
    llvm::StringRef prefix;
    std::tie(prefix, rest) = rest.split(' ');
    if (StartsWith(name, prefix)) return true;
  }
  return false;
}

llvm::ArrayRef<KnownLibrary> KnownLibraries() { return kKnown; }

bool IsKnownAs(std::string_view name, unsigned traits) {
  return llvm::any_of(kKnown, [&](const KnownLibrary& known) {
    return (known.traits & traits) != 0 && known.Matches(name);
  });
}

}  // namespace sold
