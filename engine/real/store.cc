#include "lowtide/engine/real/store.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>

#include "lowtide/engine/events/errors.h"
#include "lowtide/engine/real/descriptor.h"

namespace lowtide::real {
namespace {

// The exclusive lock is the system's, so that it dies with a process that is killed.
constexpr const char* kStoreSchema = R"(
  PRAGMA locking_mode = EXCLUSIVE;
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 8000;
  BEGIN;
  CREATE TABLE IF NOT EXISTS job (identity BLOB, syncs INTEGER);
  CREATE TABLE IF NOT EXISTS rows (tab INTEGER, key BLOB, value BLOB, PRIMARY KEY (tab, key))
    WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS owed (id INTEGER PRIMARY KEY, output INTEGER, bytes BLOB);
  CREATE TABLE IF NOT EXISTS written (output INTEGER PRIMARY KEY, bytes INTEGER);
  COMMIT;
)";

bool same_bytes(const Blob& a, const Blob& b) { return a && b ? *a == *b : a == b; }

}  // namespace

/// One use of a prepared statement.
class Store::Query {
 public:
  Query(const Store& store, sqlite3_stmt* statement)
      : store_(store), statement_(statement, &sqlite3_reset) {}

  void bind(std::int64_t number) { store_.check(sqlite3_bind_int64(get(), ++bound_, number)); }
  /// The bytes must outlive the query.
  void bind(std::string_view bytes) {
    store_.check(sqlite3_bind_blob64(get(), ++bound_, bytes.empty() ? "" : bytes.data(),
                                     bytes.size(), nullptr));
  }

  /// Whether there is another row.
  bool next() {
    const int code = sqlite3_step(get());
    store_.check(code);
    return code == SQLITE_ROW;
  }
  std::int64_t number(int column) const { return sqlite3_column_int64(get(), column); }
  Bytes bytes(int column) const {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(get(), column));
    if (data == nullptr) return {};
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(get(), column))};
  }

 private:
  sqlite3_stmt* get() const { return statement_.get(); }

  const Store& store_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  int bound_ = 0;
};

void Store::Closer::operator()(sqlite3* database) const { sqlite3_close(database); }

void Store::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

template <class... Values>
Store::Query Store::query(std::string_view sql, const Values&... values) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()), &prepared,
                             nullptr));
    statement.reset(prepared);
  }
  Query use(*this, statement.get());
  (use.bind(values), ...);
  return use;
}

template <class... Values>
void Store::execute(std::string_view sql, const Values&... values) {
  query(sql, values...).next();
}

Store::Store(const std::string& directory, const Bytes& identity) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error)
    throw InputError(fmt::format("{}: cannot keep state there: {}", directory, error.message()));
  path_ = std::filesystem::absolute(directory) / "state.sqlite";
  sqlite3* opened = nullptr;
  const int code = sqlite3_open(path_.c_str(), &opened);
  database_.reset(opened);
  check(code);
  check(sqlite3_exec(opened, kStoreSchema, nullptr, nullptr, nullptr));
  // Any of them may be new, or be left unsynced by a run that was killed.
  for (auto name = std::filesystem::weakly_canonical(path_); name.has_relative_path();
       name = name.parent_path()) {
    sync_name(name);
  }

  // A job that never began has left nothing that another could misread.
  execute("DELETE FROM job WHERE NOT EXISTS (SELECT 1 FROM rows)");
  execute("INSERT INTO job SELECT ?, 0 WHERE NOT EXISTS (SELECT 1 FROM job)", identity);
  if (query("SELECT 1 FROM job WHERE identity = ?", identity).next()) return;
  throw InputError(directory +
                   ": holds the state of a job with another scenario, other arguments or "
                   "other options; resume it as it was started, or name another directory");
}

Store::~Store() = default;

bool Store::commit(const Transaction& transaction) {
  execute("BEGIN");
  if (const auto& guard = transaction.guard;
      guard && !same_bytes(read(guard->table, guard->key), guard->value)) {
    execute("ROLLBACK");
    return false;
  }
  for (const Row& row : transaction.writes) {
    if (row.value) {
      execute("REPLACE INTO rows VALUES (?, ?, ?)", row.table, row.key, *row.value);
    } else {
      execute("DELETE FROM rows WHERE tab = ? AND key = ?", row.table, row.key);
    }
  }
  if (transaction.on_applied) transaction.on_applied();
  execute("COMMIT");
  return true;
}

Blob Store::read(TableId table, const Bytes& key) {
  Query found = query("SELECT value FROM rows WHERE tab = ? AND key = ?", table, key);
  return found.next() ? make_blob(found.bytes(0)) : nullptr;
}

std::vector<Row> Store::scan(TableId table) {
  return rows_of(query("SELECT * FROM rows WHERE tab = ? ORDER BY key", table));
}

std::vector<Row> Store::scan_all() {
  return rows_of(query("SELECT * FROM rows ORDER BY tab, key"));
}

std::vector<Row> Store::rows_of(Query query) {
  std::vector<Row> rows;
  while (query.next()) {
    rows.push_back(
        {static_cast<TableId>(query.number(0)), query.bytes(1), make_blob(query.bytes(2))});
  }
  return rows;
}

// SQLite syncs its log only as part of a commit that writes.
void Store::sync() {
  check(sqlite3_exec(database_.get(),
                     "PRAGMA synchronous = FULL; UPDATE job SET syncs = syncs + 1;"
                     "PRAGMA synchronous = NORMAL",
                     nullptr, nullptr, nullptr));
}

void Store::add_output(std::int64_t output, std::string_view bytes) {
  execute("INSERT INTO owed (output, bytes) VALUES (?, ?)", output, bytes);
}

Store::Backlog Store::backlog(std::int64_t output) {
  Backlog backlog;
  if (Query found = query("SELECT bytes FROM written WHERE output = ?", output); found.next()) {
    backlog.written_bytes = found.number(0);
  }
  for (Query owed = query("SELECT bytes FROM owed WHERE output = ? ORDER BY id", output);
       owed.next();) {
    backlog.owed += owed.bytes(0);
  }
  return backlog;
}

void Store::settle(std::int64_t output, std::int64_t written_bytes) {
  commit({.on_applied = [&] {
    execute("DELETE FROM owed WHERE output = ?", output);
    execute("REPLACE INTO written VALUES (?, ?)", output, written_bytes);
  }});
}

void Store::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  if (code == SQLITE_BUSY) throw InputError(path_ + ": is in use by another run");
  std::string cause = sqlite3_errmsg(database_.get());
  const int system_error = sqlite3_system_errno(database_.get());
  if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0) {
    cause += " (" + std::generic_category().message(system_error) + ")";
  }
  throw InputError(fmt::format("{}: cannot keep the job's state: {}", path_, cause));
}

}  // namespace lowtide::real
