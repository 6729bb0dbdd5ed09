add_subdirectory(cpp)

# Builds and runs consumer/, a project outside this build. Further arguments go to its configuration.
function(rkpd_add_consumer name)
  add_test(NAME ${name} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${name}
    --build-generator ${CMAKE_GENERATOR} --build-makeprogram ${CMAKE_MAKE_PROGRAM} --build-noclean
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${ARGN}
    --test-command ${CMAKE_CTEST_COMMAND} --output-on-failure --no-tests=error)
endfunction()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
rkpd_add_consumer(find_package -DCMAKE_PREFIX_PATH=${prefix})
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(find_package PROPERTIES FIXTURES_REQUIRED installed)

rkpd_add_consumer(add_subdirectory -DRKPD_CHECKOUT=${PROJECT_SOURCE_DIR} -DRKPD_PRECOMPILE=ON
  -DRKPD_EIGEN_DIR=${RKPD_EIGEN_DIR} -DRKPD_PHAT_DIR=${RKPD_PHAT_DIR})
