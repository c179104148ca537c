-- +goose Up
-- When a secret result was shown. It is erased soon after, once no second click can have cancelled that page.
ALTER TABLE form_outcomes ADD shown_at timestamptz;
