-- A conversation's runs are numbered from 1, and are worked on in order.
CREATE TABLE agent_conversations (
    id          TEXT PRIMARY KEY,
    queue       TEXT NOT NULL,
    runs        BIGINT NOT NULL DEFAULT 0, -- the last run that was asked for
    finished    BIGINT NOT NULL DEFAULT 0, -- the last that has ended
    cancelled   BIGINT NOT NULL DEFAULT 0, -- runs up to this one must stop
    last_event  BIGINT NOT NULL DEFAULT 0,
    sandbox     BIGINT NOT NULL DEFAULT 0, -- the version of its last snapshot
    job         BIGINT NOT NULL DEFAULT 0, -- the one River job that may write, or 0 when idle
    attempts    BIGINT NOT NULL DEFAULT 0, -- at the current step
    lease_until BIGINT NOT NULL DEFAULT 0  -- in Unix milliseconds, by the database's clock
);

CREATE INDEX agent_conversations_lease ON agent_conversations (lease_until) WHERE job <> 0;

CREATE TABLE agent_events (
    conversation TEXT NOT NULL REFERENCES agent_conversations ON DELETE CASCADE,
    id           BIGINT NOT NULL,
    type         TEXT NOT NULL,
    data         TEXT NOT NULL, -- JSON
    PRIMARY KEY (conversation, id)
);

-- The oldest row of a conversation is a whole snapshot, and the rest are deltas.
CREATE TABLE agent_snapshots (
    conversation TEXT NOT NULL REFERENCES agent_conversations ON DELETE CASCADE,
    version      BIGINT NOT NULL,
    data         BYTEA NOT NULL,
    PRIMARY KEY (conversation, version)
);

-- The idempotency keys of the messages that were taken.
CREATE TABLE agent_keys (
    conversation TEXT NOT NULL REFERENCES agent_conversations ON DELETE CASCADE,
    digest       TEXT NOT NULL,
    run          BIGINT NOT NULL,
    PRIMARY KEY (conversation, digest)
);
