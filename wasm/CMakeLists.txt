option(PRECEPT_DEV "Build quickly: assertions, function names and no wasm-opt" OFF)

file(GLOB binding_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB js_libraries CONFIGURE_DEPENDS *.js)
list(FILTER js_libraries EXCLUDE REGEX "\\.pre\\.js$")
list(TRANSFORM js_libraries PREPEND --js-library= OUTPUT_VARIABLE js_library_flags)

if(PRECEPT_DEV)
  add_compile_options(-O1)
  add_link_options(-O1 --profiling-funcs)
else()
  add_compile_options(-O3 -DNDEBUG)
  # wasm-opt's level. At -O3 it inlines again what Clang chose to leave.
  add_link_options(-Os)
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-msimd128 -fwasm-exceptions -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_link_options(
  -msimd128 -fwasm-exceptions --no-entry ${js_library_flags}
  # A content security policy then needs only 'wasm-unsafe-eval'.
  -lembind -sEMBIND_AOT -sDYNAMIC_EXECUTION=0
  # Glue that knows of Node breaks browser bundles. Without assertions, this glue runs there too.
  -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sASSERTIONS=0 -sFILESYSTEM=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0
  -sSTACK_SIZE=1MB
  -sALLOW_TABLE_GROWTH
  -sEXPORTED_RUNTIME_METHODS=wasmMemory)

file(GLOB_RECURSE compiler_sources ${PROJECT_SOURCE_DIR}/core/compiler/*.cpp)
list(REMOVE_ITEM core_sources ${compiler_sources})

foreach(core plain threaded)
  add_library(precept-${core} STATIC ${core_sources})
  add_library(compiler-${core} STATIC ${compiler_sources})
  add_executable(core-${core} ${binding_sources})
  precept_unite(precept-${core})
  precept_unite(compiler-${core})
  precept_unite(core-${core})
  # At -O3 these would be most of the download. The compiler runs once per rule, and the bindings
  # only pass calls on.
  target_compile_options(core-${core} PRIVATE -Os)
  target_compile_options(compiler-${core} PRIVATE -Oz)
  target_link_libraries(compiler-${core} PUBLIC precept-${core})
  target_link_libraries(core-${core} PRIVATE precept-${core} compiler-${core})
  set_property(TARGET core-${core} PROPERTY LINK_DEPENDS ${js_libraries})
endforeach()

target_link_options(core-plain PRIVATE -sINCOMING_MODULE_JS_API=wasmBinary)

set(pre_js ${CMAKE_CURRENT_SOURCE_DIR}/workers.pre.js)
set_property(TARGET core-threaded APPEND PROPERTY LINK_DEPENDS ${pre_js})
target_compile_options(precept-threaded PUBLIC -pthread)
target_link_options(core-threaded PRIVATE
  -pthread -Wno-pthreads-mem-growth -sDEFAULT_PTHREAD_STACK_SIZE=1MB --pre-js=${pre_js}
  -sINCOMING_MODULE_JS_API=wasmMemory,wasmBinary)
