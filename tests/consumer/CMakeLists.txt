cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(RKPD_CHECKOUT)
  add_subdirectory(${RKPD_CHECKOUT} rkpd)
else()
  find_package(rkpd 0.1 REQUIRED)
endif()

add_executable(ring ../../examples/ring.cpp)
target_link_libraries(ring PRIVATE rkpd::rkpd)

enable_testing()
add_test(NAME ring COMMAND ring)
set_tests_properties(ring PROPERTIES PASS_REGULAR_EXPRESSION "prominent loops: 1\n")
