include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

function(rkpd_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -fno-math-errno)
  # GCC does not inline the visible functions of position-independent code.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endfunction()

# Further arguments are headers to precompile along with the standard ones.
function(rkpd_precompile target)
  if(RKPD_PRECOMPILE)
    target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <cmath> <functional> <memory>
      <numeric> <optional> <random> <span> <sstream> <stop_token> <string> <variant> <vector> ${ARGN})
  endif()
endfunction()

file(GLOB sources CONFIGURE_DEPENDS src/*/*.cpp src/density/*/*.cpp src/statistics/*/*.cpp)
add_library(rkpd STATIC ${sources})
add_library(rkpd::rkpd ALIAS rkpd)
rkpd_configure(rkpd)
rkpd_precompile(rkpd)
target_include_directories(rkpd PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
target_include_directories(rkpd SYSTEM PRIVATE ${RKPD_EIGEN_DIR} ${RKPD_PHAT_DIR})
# Under its own name, the linker could mix our Eigen with a user's that aligns memory differently.
target_compile_definitions(rkpd PRIVATE EIGEN_MPL2_ONLY Eigen=rkpd_eigen)
target_link_libraries(rkpd PUBLIC Threads::Threads)

# Each file in simd/kernels is compiled once per instruction set; simd/dispatch.hpp picks at run time.
file(GLOB kernels CONFIGURE_DEPENDS src/simd/kernels/*.cpp)
function(rkpd_add_kernels isa lanes)
  add_library(rkpd_${isa} OBJECT ${kernels})
  rkpd_configure(rkpd_${isa})
  target_include_directories(rkpd_${isa} PRIVATE src)
  target_compile_definitions(rkpd_${isa} PRIVATE RKPD_ISA=${isa} RKPD_LANES=${lanes})
  target_compile_options(rkpd_${isa} PRIVATE -ffp-contract=fast ${ARGN})
  # Unoptimized, the kernels would make a Debug build too slow to test.
  target_compile_options(rkpd_${isa} PRIVATE $<$<CONFIG:Debug>:-O1>)
  target_sources(rkpd PRIVATE $<TARGET_OBJECTS:rkpd_${isa}>)
endfunction()

rkpd_add_kernels(baseline 2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  rkpd_add_kernels(avx2 4 -mavx2 -mfma)
  if(RKPD_EMULATE_AVX512)
    rkpd_add_kernels(avx512 8 -mavx2 -mfma -Wno-psabi)
    target_compile_definitions(rkpd PRIVATE RKPD_EMULATE_AVX512)
  else()
    rkpd_add_kernels(avx512 8 -mavx512f -mavx512dq -mavx512vl -mfma)
  endif()
endif()

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/rkpd)
write_basic_package_version_file(rkpdConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS rkpd EXPORT rkpdTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT rkpdTargets NAMESPACE rkpd:: DESTINATION ${package})
install(FILES rkpdConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/rkpdConfigVersion.cmake DESTINATION ${package})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ../LICENSE ../third_party/NOTICES.md TYPE DOC)
install(DIRECTORY ../third_party/licenses TYPE DOC)
