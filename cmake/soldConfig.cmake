# find_package(sold) gives sold_merge(), the programs sold::sold and sold::renamer, and the library
# sold::libsold. The standalone tarball has no library.
include("${CMAKE_CURRENT_LIST_DIR}/soldPrograms.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/soldLibrary.cmake" OPTIONAL)
include("${CMAKE_CURRENT_LIST_DIR}/SoldMerge.cmake")
