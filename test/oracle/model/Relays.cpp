// A relay is reported once it is too late for the host to look at its bytes.

#include "test/oracle/model/Relays.h"
#include "test/oracle/model/Faults.h"

namespace oracle {

namespace {
struct Download {
  Range Host;
  const Block *Source;
  Site Where;
  std::vector<Fault> Uploads;
};
} // namespace

static std::vector<Download> Downloads;

static void reportUploads(const Download &Unseen) {
  for (const Fault &Upload : Unseen.Uploads)
    report(Upload);
}

void noteDownload(Range Host, const Block &Source, Site Where) {
  noteLook(Host, /*Reads=*/false);
  Downloads.push_back({Host, &Source, Where});
}

void noteUpload(Range Host, const Block &Target, Site Where) {
  for (Download &Each : Downloads)
    if (Each.Host.overlaps(Host) && Each.Source != &Target &&
        !Each.Source->Released)
      Each.Uploads.push_back({"xfer-host-staged-copy",
                              "an upload of bytes that were only downloaded",
                              {Where, Each.Where},
                              std::min(Host.size(), Each.Host.size())});
}

void noteLook(Range Host, bool Reads) {
  std::erase_if(Downloads, [&](const Download &Each) {
    if (!Each.Host.overlaps(Host))
      return false;
    if (!Reads)
      reportUploads(Each);
    return true;
  });
}

void finishRelays() {
  for (const Download &Each : Downloads)
    reportUploads(Each);
}

} // namespace oracle
