cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(adamem 99 QUIET)
if(adamem_FOUND)
  message(FATAL_ERROR "The package claims a version that it does not have")
endif()

find_package(adamem 0.1 REQUIRED COMPONENTS static)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE adamem::adamem)
add_executable(consumer_static consumer.c)
target_link_libraries(consumer_static PRIVATE adamem::static)
