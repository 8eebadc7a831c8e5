# A libFuzzer program for each *_fuzzer.cpp. Only the decoders are compiled again, with coverage;
# the linker takes these objects in place of the library's.
file(GLOB decoder_sources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/core/codec/*.cpp ${PROJECT_SOURCE_DIR}/core/wire/*.cpp
  ${PROJECT_SOURCE_DIR}/core/saves/*.cpp)
add_library(decoders OBJECT EXCLUDE_FROM_ALL ${decoder_sources})
precept_unite(decoders)
target_compile_options(decoders PRIVATE -fsanitize=fuzzer-no-link)
target_link_libraries(decoders PUBLIC precept)

file(GLOB fuzzer_sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzer_sources)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${fuzzer} PRIVATE decoders)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
