// A job's durable state: the seam's tables, and output that is committed but not yet in its file.
//
// It is one SQLite database, which one process holds at a time. A commit survives the death of the
// process at once, and a loss of power from the next `sync` on. It is not safe to share between
// threads. Every failure is an InputError that names the database and the cause.
#pragma once

#include <map>
#include <string_view>

#include "lowtide/engine/seam/storage.h"

struct sqlite3;
struct sqlite3_stmt;

namespace lowtide::real {

class Store {
 public:
  /// Makes the directory if need be. Refuses one that holds a job with another `identity`.
  Store(const std::string& directory, const Bytes& identity);
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  /// False if the guard did not hold. What `on_applied` adds to the store is part of the commit.
  bool commit(const Transaction& transaction);
  Blob read(TableId table, const Bytes& key);
  std::vector<Row> scan(TableId table);
  std::vector<Row> scan_all();
  void sync();

  /// What one output file has been given, and what it is still owed.
  struct Backlog {
    std::int64_t written_bytes = 0;
    Bytes owed{};
  };
  void add_output(std::int64_t output, std::string_view bytes);
  Backlog backlog(std::int64_t output);
  /// Forgets all that is owed.
  void settle(std::int64_t output, std::int64_t written_bytes);

 private:
  class Query;
  struct Closer {
    void operator()(sqlite3* database) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  /// `sql` must be a literal.
  template <class... Values>
  Query query(std::string_view sql, const Values&... values);
  template <class... Values>
  void execute(std::string_view sql, const Values&... values);
  static std::vector<Row> rows_of(Query query);
  void check(int code) const;

  std::string path_;
  std::unique_ptr<sqlite3, Closer> database_;
  std::map<std::string_view, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

}  // namespace lowtide::real
