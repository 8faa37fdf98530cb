#pragma once

namespace rasterd {

// Part of the data folder's format. A status is a JobStatus: 0 is queued and 1 is running. A queued
// job is not claimed before its lease_ends, which is 0 unless it was postponed.
inline constexpr const char* kSqliteSchema = R"sql(
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS assets (
  id TEXT PRIMARY KEY, folder TEXT NOT NULL UNIQUE, bytes INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS orders (
  id TEXT PRIMARY KEY, batch_size INTEGER NOT NULL, key TEXT UNIQUE, fingerprint TEXT NOT NULL,
  bytes INTEGER NOT NULL, ended INTEGER) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS orders_by_end ON orders (ended);

CREATE TABLE IF NOT EXISTS needs (
  asset TEXT, owner TEXT, PRIMARY KEY (asset, owner)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS needs_by_owner ON needs (owner);

CREATE TABLE IF NOT EXISTS jobs (
  position INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, owner TEXT NOT NULL,
  lane INTEGER NOT NULL, model TEXT NOT NULL, created INTEGER NOT NULL,
  status INTEGER DEFAULT 0, ended INTEGER DEFAULT 0, error TEXT DEFAULT '', bytes INTEGER DEFAULT 0,
  lease INTEGER DEFAULT 0, lease_ends INTEGER DEFAULT 0,
  interrupted INTEGER DEFAULT 0, deaths INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS jobs_by_owner ON jobs (owner);
CREATE INDEX IF NOT EXISTS open_jobs_by_lane ON jobs (lane, status) WHERE status < 2;

-- Running sums, so that no request counts a million rows. A scope is an order's id or a lane's
-- number, or else 'bytes'.
CREATE TABLE IF NOT EXISTS sums (
  scope TEXT, status INTEGER, total INTEGER, PRIMARY KEY (scope, status)) WITHOUT ROWID;
CREATE VIEW IF NOT EXISTS additions AS SELECT * FROM sums;
CREATE TRIGGER IF NOT EXISTS add_up INSTEAD OF INSERT ON additions BEGIN
  INSERT INTO sums VALUES (new.scope, new.status, new.total)
    ON CONFLICT (scope, status) DO UPDATE SET total = total + new.total;
END;

CREATE TRIGGER IF NOT EXISTS job_changed AFTER UPDATE OF status ON jobs BEGIN
  INSERT INTO additions VALUES (old.owner, old.status, -1), (old.lane, old.status, -1),
    (new.owner, new.status, 1), (new.lane, new.status, 1), ('bytes', 0, new.bytes - old.bytes);
END;
CREATE TRIGGER IF NOT EXISTS job_removed AFTER DELETE ON jobs BEGIN
  INSERT INTO additions VALUES
    (old.owner, old.status, -1), (old.lane, old.status, -1), ('bytes', 0, -old.bytes);
END;
CREATE TRIGGER IF NOT EXISTS order_added AFTER INSERT ON orders BEGIN
  -- Its jobs are counted here, since a trigger for each would double the time of a large batch.
  INSERT INTO additions VALUES ('bytes', 0, new.bytes),
    (new.id, 0, max(new.batch_size, 1)), (new.batch_size > 0, 0, max(new.batch_size, 1));
END;
CREATE TRIGGER IF NOT EXISTS order_ended AFTER UPDATE OF ended ON orders BEGIN
  INSERT INTO additions VALUES ('bytes', 0, -old.bytes);
  DELETE FROM needs WHERE owner = old.id;
END;
CREATE TRIGGER IF NOT EXISTS order_removed AFTER DELETE ON orders BEGIN
  DELETE FROM sums WHERE scope = old.id;
END;
CREATE TRIGGER IF NOT EXISTS asset_added AFTER INSERT ON assets BEGIN
  INSERT INTO additions VALUES ('bytes', 0, new.bytes);
END;
CREATE TRIGGER IF NOT EXISTS asset_removed AFTER DELETE ON assets BEGIN
  INSERT INTO additions VALUES ('bytes', 0, -old.bytes);
END;
COMMIT;
)sql";

}  // namespace rasterd
