-- Times are in Unix milliseconds. Bit 0 of dropped is the first run that has not ended.
ALTER TABLE agent_conversations ADD COLUMN created BIGINT NOT NULL DEFAULT 0;
ALTER TABLE agent_conversations ADD COLUMN updated BIGINT NOT NULL DEFAULT 0; -- at its last event
ALTER TABLE agent_conversations ADD COLUMN dropped BIGINT NOT NULL DEFAULT 0; -- runs that were cancelled one by one

UPDATE agent_conversations SET
    created = COALESCE((SELECT TIME_IN_DATA FROM agent_events e WHERE e.conversation = agent_conversations.id AND e.id = 1), NOW),
    updated = COALESCE((SELECT TIME_IN_DATA FROM agent_events e WHERE e.conversation = agent_conversations.id AND e.id = last_event), NOW);

CREATE INDEX agent_conversations_created ON agent_conversations (created, id);

-- From this version on, a snapshot may take several rows of agent_snapshots. A conversation's
-- rows, joined in order, are still a whole snapshot and then its deltas.
