cmake_minimum_required(VERSION 3.24)
project(precept LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)

# Fused multiply-adds would make results depend on the processor.
set(exact_arithmetic -ffp-contract=off)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers ${exact_arithmetic})

# The folders of `core` that read bytes from outside, which the fuzzers compile again.
set(decoder_folders codec wire saves)

# Compiles a target in a few large units, since the standard library's headers and templates are most
# of the cost of a small one. Names in unnamed namespaces must therefore differ within a unit.
function(precept_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # The fuzzers replace whole units, and the names of `rules` clash with the engine's.
    if(group IN_LIST decoder_folders)
      set(group decoders)
    elseif(NOT group MATCHES "^(compiler|rules|cpp)$")
      set(group rest)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# What code that includes <precept.hpp> needs.
add_library(precept-api INTERFACE)
target_include_directories(precept-api INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
target_compile_features(precept-api INTERFACE cxx_std_20)
target_compile_options(precept-api INTERFACE ${exact_arithmetic})

include(cmake/add_core.cmake)

if(EMSCRIPTEN)
  add_subdirectory(wasm)
else()
  find_package(Threads REQUIRED)
  add_library(precept STATIC ${core_sources})
  precept_unite(precept)
  target_link_libraries(precept PUBLIC precept-api Threads::Threads)
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(tests/core)
    add_subdirectory(tests/fuzz)
  endif()
endif()
