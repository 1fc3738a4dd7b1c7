// A new file survives a loss of power only if the directory that names it has been synced.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/real/file_sink.h"

namespace lowtide::real {
namespace {

namespace fs = std::filesystem;

class DirectorySync : public testing::Test {
 public:
  /// Stands in for fsync(2) during a test, and notes the names that each call makes durable.
  int sync(int fd) {
    const fs::path path = fs::read_symlink("/proc/self/fd/" + std::to_string(fd));
    if (!fs::is_directory(path)) return 0;
    if (path.string().starts_with(folder_.string())) {
      for (const fs::path& name : fs::directory_iterator(path))
        durable_.insert(name.lexically_relative(folder_));
    }
    errno = error_;
    return error_ == 0 ? 0 : -1;
  }

  static inline DirectorySync* running = nullptr;

 protected:
  DirectorySync() {
    fs::create_directories(folder_ / "out");
    running = this;
  }
  ~DirectorySync() override {
    running = nullptr;
    fs::remove_all(folder_);
  }

  const fs::path folder_ =
      fs::canonical(testing::TempDir()) / ("directory-sync-" + std::to_string(getpid()));
  std::set<std::string> durable_;
  int error_ = 0;
};

TEST_F(DirectorySync, CoversTheStoreAndEachDirectoryMadeForIt) {
  const Store store(folder_ / "a/b/", "job");
  EXPECT_THAT(durable_, testing::IsSupersetOf({"a", "a/b", "a/b/state.sqlite"}));
}

TEST_F(DirectorySync, CoversTheFileOfASinkAlsoBehindALink) {
  Store store(folder_ / "state", "job");
  const FileSink sink(store, 0, folder_ / "out/lines");
  EXPECT_THAT(durable_, testing::Contains("out/lines"));

  fs::create_symlink("out/counts", folder_ / "link");
  const FileSink linked(store, 1, folder_ / "link");
  EXPECT_THAT(durable_, testing::Contains("out/counts"));
}

TEST_F(DirectorySync, FailsOnABadDiskButNotWhereDirectoriesCannotBeSynced) {
  Store store(folder_ / "state", "job");
  const auto open_sink = [&] { const FileSink sink(store, 0, folder_ / "out/lines"); };
  error_ = EINVAL;
  EXPECT_NO_THROW(open_sink());
  error_ = EIO;
  EXPECT_THAT(open_sink, testing::ThrowsMessage<InputError>(
                             testing::HasSubstr("/out: cannot sync: Input/output error")));
}

}  // namespace
}  // namespace lowtide::real

extern "C" int fsync(int fd) {
  auto* test = lowtide::real::DirectorySync::running;
  return test != nullptr ? test->sync(fd) : static_cast<int>(syscall(SYS_fsync, fd));
}
