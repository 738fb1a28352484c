#include "kernels/particles/serialize.hpp"

#include <cstring>

#include "kernels/backend/serialize.hpp"

namespace tonks {
namespace {

/// The file holds the particles in rounds. Each round has one part from each rank. The file does not record
/// which rank held a particle.
void save_column(Archive& archive, const RunContext& run, int width, const char* column, i64 own, i64 all) {
  Communicator& ranks = run.ranks;
  const i64 turn = ranks.largest_partition(kArchivePart);
  for (i64 first = 0, saved = 0; saved < all; first += turn) {
    const i64 size = std::clamp<i64>(own - first, 0, turn);
    std::vector<char> part(size * width);
    if (size > 0) run.device.transfer(part.data(), column + first * width, part.size());
    if (ranks.size() > 1) part = ranks.gather<char>(part);
    const i64 count = ranks.total(size);
    archive.transfer(saved, count, part.data());
    saved += count;
  }
}

void restore_column(Archive& archive, const RunContext& run, int width, char* column, i64 all) {
  std::vector<char> part(std::min(all, kArchivePart) * width);
  for (i64 first = 0; first < all; first += kArchivePart) {
    const i64 size = std::min(kArchivePart, all - first);
    archive.transfer(first, size, part.data());
    const Partition own_part = run.ranks.partition(size, first);
    for (i64 k = 0; own_part.stride > 1 && k < own_part.count; ++k)
      std::memmove(&part[k * width], &part[own_part[k] * width], width);
    if (own_part.count > 0) run.device.transfer(column, part.data(), own_part.count * width);
    column += own_part.count * width;
  }
}

}  // namespace

void serialize(Archive& archive, const std::string& group, const RunContext& run, const Particles& particles,
               i64 total) {
  const ParticleView view = particles.view();
  const int width = bytes_of(view.precision);
  const Element integer = width == 4 ? Element::bits32 : Element::bits64;
  for (const AttributeInfo& info : attribute_table()) {
    // Ask the layout: on a rank without particles, all columns of the view are null.
    if (!particles.layout().has(info)) continue;
    const Element element = info.type == AttributeInfo::Type::real ? real_element(view.precision) : integer;
    if (!archive.open_exactly(group + info.name, element, total)) continue;
    char* column = static_cast<char*>(view.column(info.attribute));
    if (archive.restores()) {
      restore_column(archive, run, width, column, total);
    } else {
      save_column(archive, run, width, column, view.count, total);
    }
  }
}

}  // namespace tonks
