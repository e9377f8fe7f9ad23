/* SPDX-License-Identifier: 0BSD
   The runtime as one flat image. The list at its start follows enum SoldLandmark. The small
   image has no wrappers. */
SECTIONS {
  .text 0 : {
    HIDDEN(sold_landmarks = .);
    LONG(sold_entry)
    LONG(sold_boot)
    LONG(sold_start)
    LONG(sold_stop)
    LONG(DEFINED(sold_dlopen) ? sold_dlopen : 0)
    LONG(DEFINED(sold_dlsym) ? sold_dlsym : 0)
    LONG(DEFINED(sold_dlvsym) ? sold_dlvsym : 0)
    LONG(DEFINED(sold_dlclose) ? sold_dlclose : 0)
    LONG(DEFINED(sold_dlinfo) ? sold_dlinfo : 0)
    LONG(DEFINED(sold_dlerror) ? sold_dlerror : 0)
    LONG(DEFINED(sold_dladdr) ? sold_dladdr : 0)
    LONG(DEFINED(sold_dladdr1) ? sold_dladdr1 : 0)
    LONG(DEFINED(sold_dl_iterate_phdr) ? sold_dl_iterate_phdr : 0)
    LONG(DEFINED(sold_backtrace_symbols) ? sold_backtrace_symbols : 0)
    LONG(DEFINED(sold_backtrace_symbols_fd) ? sold_backtrace_symbols_fd : 0)
    LONG(ADDR(.eh_frame_hdr))
    LONG(sold_tables)
    *(.text .text.*)
    *(.rodata .rodata.*)
  }
  .eh_frame_hdr : { *(.eh_frame_hdr) }
  .eh_frame : { *(.eh_frame) }
  .end : {
    LONG(0)
    . = ALIGN(8);
    HIDDEN(sold_tables = .);
  }
  .data : { *(.data .data.* .bss .bss.* .got) }
  ASSERT(SIZEOF(.data) == 0, "the runtime may have no variables")
  /DISCARD/ : { *(.dynamic .dynsym .dynstr .hash .gnu.hash .note.* .comment) }
}
