#include "codec/archive/byte_io.hpp"

#include <zstd.h>

#include <algorithm>
#include <memory>

#include "kernels/platform/errors.hpp"

namespace slowlight {

Bytes zstd_compress(std::span<const std::uint8_t> bytes, int level) {
  Bytes frame(ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), level);
  ensure(ZSTD_isError(size) == 0, "zstd failed");
  frame.resize(size);
  return frame;
}

Bytes zstd_decompress(std::span<const std::uint8_t> frame, std::size_t most_bytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer input{frame.data(), frame.size(), 0};
  Bytes bytes;
  for (std::size_t status = 1; status != 0;) {
    expect(bytes.size() <= most_bytes, "a compressed section of it is too long");
    const std::size_t filled = bytes.size();
    bytes.resize(std::max<std::size_t>(2 * filled, 1 << 16));
    ZSTD_outBuffer output{bytes.data(), bytes.size(), filled};
    status = ZSTD_decompressStream(context.get(), &output, &input);
    expect(ZSTD_isError(status) == 0 && (status == 0 || output.pos == output.size),
           "a compressed section of it is corrupt");
    bytes.resize(output.pos);
  }
  return bytes;
}

}  // namespace slowlight
