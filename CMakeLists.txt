cmake_minimum_required(VERSION 3.20)
project(p4span VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Spreads one P4 program over the switches of a network")

option(P4SPAN_WERROR "Treat warnings as errors" OFF)
option(P4SPAN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE P4SPAN_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(P4SPAN_WERROR)
  add_compile_options(-Werror)
endif()
if(P4SPAN_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(${PROJECT_SOURCE_DIR})

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Library.cmake)

# Each folder may use only those before it.
foreach(folder base p4lib compose slicer topologies planner codegen verify models job batch web
               web/page cli)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
