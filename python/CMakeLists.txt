find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
rkpd_configure(_core)
rkpd_precompile(_core <pybind11/pybind11.h> <pybind11/numpy.h> <pybind11/stl.h>)
# Most of a binding's compile time goes on pybind11's templates, which the files of a batch share.
set_target_properties(_core PROPERTIES UNITY_BUILD ${RKPD_PRECOMPILE} UNITY_BUILD_BATCH_SIZE 6)
# The bindings do no heavy work, and compile twice as fast this way.
target_compile_options(_core PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
target_compile_definitions(_core PRIVATE RKPD_VERSION="${PROJECT_VERSION}")
# Early checks and unpickling use a few functions that the public headers leave out.
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_link_libraries(_core PRIVATE rkpd::rkpd)
install(TARGETS _core DESTINATION rkpd COMPONENT python EXCLUDE_FROM_ALL)
