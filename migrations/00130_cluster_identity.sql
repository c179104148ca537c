-- +goose Up

ALTER TABLE clusters
    ADD fingerprint text NOT NULL DEFAULT '', -- tells the cluster from any other; empty until a check has read it
    -- Nothing is forwarded while this is set. A failed check leaves it alone; only a passed one clears it.
    ADD withheld boolean NOT NULL DEFAULT false;
