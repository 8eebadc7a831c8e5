#pragma once

#include <fstream>
#include <initializer_list>
#include <string>

#include "tests/core/wire/game.hpp"

namespace precept::test {

/// Writes each sample, without its checksum, into the folder.
inline void seed_corpus(const char* folder, std::initializer_list<Bytes> samples) {
  std::string path = std::string(folder) + "/sample";
  for (const Bytes& sample : samples) {
    const auto bytes = unsealed(sample);
    std::ofstream(path += '+', std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  }
}

}  // namespace precept::test
