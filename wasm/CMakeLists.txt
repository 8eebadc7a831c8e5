option(PRECEPT_DEV "Build quickly: assertions, function names and no wasm-opt" OFF)

file(GLOB binding_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB js_libraries CONFIGURE_DEPENDS *.js)
list(FILTER js_libraries EXCLUDE REGEX "\\.pre\\.js$")
list(TRANSFORM js_libraries PREPEND --js-library= OUTPUT_VARIABLE js_library_flags)
set(pre_js ${CMAKE_CURRENT_SOURCE_DIR}/workers.pre.js)

# The core is most of the download, so each part is optimised by how often it runs. `loops` runs
# for each entity, `engine` and `bindings` for each block, rule or call, and `cold` and `compiler`
# as a world is set up, saved or restored.
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(level -O0)
  set(link_options -O1 --profiling-funcs)
elseif(PRECEPT_DEV)
  set(level -O1)
  set(engine_options -Os)
  set(cold_options -Oz)
  set(link_options -O1 --profiling-funcs)
else()
  set(level -O3 -DNDEBUG)
  # V8 unrolls loops itself. Clang is left those of a few known rounds.
  set(no_unrolling -unroll-runtime=false -unroll-allow-partial=false -unroll-allow-peeling=false)
  list(TRANSFORM no_unrolling PREPEND "SHELL:-mllvm " OUTPUT_VARIABLE loop_options)
  list(APPEND loop_options -O2 -flto)
  set(engine_options -Os -flto)
  set(cold_options -Oz)
  # Between those parts, the linker inlines what is tiny, or small and has one caller: V8 takes long
  # to optimise a large function. The bonus for one caller is fixed, so the other costs are scaled up.
  # It is not given -flto, for which Emscripten would build its system libraries again.
  set(link_options ${no_unrolling} -inline-instr-cost=30 -inline-call-penalty=150
    -inline-threshold=150 -inlinehint-threshold=150)
  list(TRANSFORM link_options PREPEND -Wl,-mllvm,)
  # Two steps of Binaryen's would make the file smaller and its compressed form larger: inlining
  # every function that has one caller, and sorting functions by use, which a link at -Os does.
  list(APPEND link_options -O2
    -sBINARYEN_EXTRA_PASSES=--shrink-level=1,--one-caller-inline-max-function-size=25)
endif()

# The flags of every part of a core, a user's rules included.
add_library(precept-flags-plain INTERFACE)
target_link_libraries(precept-flags-plain INTERFACE precept-api)
set(features -msimd128 -fwasm-exceptions)
target_compile_options(precept-flags-plain INTERFACE
  ${features} -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
  # `operator delete` ignores the size, which every destructor would work out.
  -fno-sized-deallocation)
add_library(precept-flags-threaded INTERFACE)
target_link_libraries(precept-flags-threaded INTERFACE precept-flags-plain)
target_compile_options(precept-flags-threaded INTERFACE -pthread)
add_compile_options(${level})

file(GLOB_RECURSE compiler_sources ${PROJECT_SOURCE_DIR}/core/compiler/*.cpp)
# Saves and rollback are among them, as they spend their time in the store and in copying.
set(cold_files error kernel/rule_failure rollback/* saves/* state/memory_report store/definition
  wire/translation)
list(TRANSFORM cold_files REPLACE .+ ${PROJECT_SOURCE_DIR}/core/\\0.cpp)
file(GLOB cold_sources ${cold_files})
file(GLOB rule_sources ${PROJECT_SOURCE_DIR}/core/rules/*.cpp)
set(fast_folders changes codec combine commands feeds query store visit wire)
list(TRANSFORM fast_folders REPLACE .+ ${PROJECT_SOURCE_DIR}/core/\\0/*.cpp)
file(GLOB loop_sources ${fast_folders})
# These are in such folders, but plan what the others do.
set(planners combine/combiner visit/cursors visit/frame_layouts
  visit/query_plan visit/run_mode visit/visitor)
list(TRANSFORM planners REPLACE .+ ${PROJECT_SOURCE_DIR}/core/\\0.cpp)
list(REMOVE_ITEM loop_sources ${planners} ${cold_sources})
list(REMOVE_ITEM core_sources ${compiler_sources} ${cold_sources} ${rule_sources} ${loop_sources})

# Adds the library precept-<part>-<core>.
function(precept_add_part part core type)
  add_library(precept-${part}-${core} ${type} EXCLUDE_FROM_ALL ${ARGN})
  precept_unite(precept-${part}-${core})
  target_link_libraries(precept-${part}-${core} PRIVATE precept-flags-${core})
endfunction()

# The compiler runs on the main thread alone and has no atomic operation, so both cores have the
# same object. The linker wants the feature named all the same.
precept_add_part(compiler plain STATIC ${compiler_sources})
target_compile_options(precept-compiler-plain PRIVATE
  ${cold_options} -matomics -fno-threadsafe-statics)

foreach(core threaded plain)
  if(core STREQUAL "plain" AND CMAKE_BUILD_TYPE STREQUAL "Debug")
    # Code for threads also runs without them, so only the bindings need be compiled again.
    foreach(part loops engine cold cpp-rules)
      add_library(precept-${part}-plain ALIAS precept-${part}-threaded)
    endforeach()
  else()
    precept_add_part(loops ${core} STATIC ${loop_sources})
    target_compile_options(precept-loops-${core} PRIVATE ${loop_options})
    precept_add_part(engine ${core} STATIC ${core_sources})
    target_compile_options(precept-engine-${core} PRIVATE ${engine_options})
    precept_add_part(cold ${core} STATIC ${cold_sources})
    target_compile_options(precept-cold-${core} PRIVATE ${cold_options})
    precept_add_part(cpp-rules ${core} OBJECT ${rule_sources} cpp/exports.cpp cpp/guarded_kernel.cpp)
    target_compile_options(precept-cpp-rules-${core} INTERFACE ${level})
    # A C++ rule may recurse, and the stack in memory would otherwise overflow into other data.
    target_link_options(precept-cpp-rules-${core} INTERFACE -sSTACK_OVERFLOW_CHECK=2)
  endif()

  precept_add_part(bindings ${core} OBJECT ${binding_sources})
  target_compile_options(precept-bindings-${core} PRIVATE ${engine_options})
  # Of a template that several parts use, the linker keeps the first copy.
  target_link_libraries(precept-bindings-${core} INTERFACE
    precept-loops-${core} precept-engine-${core} precept-cold-${core} precept-compiler-plain)
  set_property(TARGET precept-bindings-${core}
    PROPERTY INTERFACE_LINK_DEPENDS ${js_libraries} ${pre_js})
  target_link_options(precept-bindings-${core} INTERFACE
    ${link_options} ${features} --no-entry ${js_library_flags}
    # A content security policy then needs only 'wasm-unsafe-eval'.
    -lembind -sEMBIND_AOT -sDYNAMIC_EXECUTION=0
    # Glue that knows of Node breaks browser bundles. Without assertions, this glue runs there too.
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker -sASSERTIONS=0 -sFILESYSTEM=0
    -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sABORTING_MALLOC=0
    # V8 collects all garbage after most growths of a large memory. Untouched pages cost nothing.
    -sMEMORY_GROWTH_GEOMETRIC_STEP=1
    -sSTACK_SIZE=1MB
    -sALLOW_TABLE_GROWTH
    -sEXPORTED_RUNTIME_METHODS=wasmMemory)

  if(PROJECT_IS_TOP_LEVEL)
    add_executable(core-${core})
    target_link_libraries(core-${core} PRIVATE precept-bindings-${core})
  endif()
endforeach()

target_link_options(precept-bindings-plain INTERFACE -sINCOMING_MODULE_JS_API=instantiateWasm)
target_link_options(precept-bindings-threaded INTERFACE
  -pthread -Wno-pthreads-mem-growth -sDEFAULT_PTHREAD_STACK_SIZE=1MB --pre-js=${pre_js}
  -sINCOMING_MODULE_JS_API=wasmMemory,instantiateWasm)
