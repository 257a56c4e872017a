// A stream cipher and three checksums over a buffer: bytes, masks and shifts.
#include <array>
#include <cinttypes>
#include <cstdio>
#include <utility>
#include <vector>

constexpr int SIZE = 1 << 20;
constexpr int ROUNDS = 30;

using Bytes = std::vector<uint8_t>;

struct Cipher {
  std::array<uint8_t, 256> state{};
  uint8_t i = 0, j = 0;

  // RC4's generator.
  void apply(Bytes& data) {
    for (uint8_t& byte : data) {
      i += 1;
      j += state[i];
      std::swap(state[i], state[j]);
      byte ^= state[static_cast<uint8_t>(state[i] + state[j])];
    }
  }
};

static std::vector<uint32_t> crc_table() {
  std::vector<uint32_t> table;
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
    table.push_back(crc);
  }
  return table;
}

static uint32_t crc32(const Bytes& data, const std::vector<uint32_t>& table) {
  uint32_t crc = UINT32_MAX;
  for (uint8_t byte : data) crc = table[(crc ^ byte) & 0xFF] ^ (crc >> 8);
  return ~crc;
}

static uint64_t fnv1a(const Bytes& data) {
  uint64_t hash = 0xCBF29CE484222325;
  for (uint8_t byte : data) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

static uint32_t adler32(const Bytes& data) {
  uint32_t low = 1, high = 0;
  for (uint8_t byte : data) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high << 16 | low;
}

int main() {
  Cipher cipher;
  for (int i = 0; i < 256; i++) cipher.state[i] = static_cast<uint8_t>(i * 7 + 3);
  Bytes data(SIZE);
  const std::vector<uint32_t> table = crc_table();
  uint64_t mixed = 0;
  for (int round = 0; round < ROUNDS; round++) {
    cipher.apply(data);
    mixed = mixed * 31 + (fnv1a(data) ^ crc32(data, table) ^ adler32(data));
  }
  std::printf("mixed %" PRIx64 "\n", mixed);
}
