-- +goose Up

-- What came of each form that was sent, so that sending it again does nothing more. Rows are kept for a day.
CREATE TABLE form_outcomes (
    id         uuid PRIMARY KEY, -- a keyed hash of the form's token, address and fields
    created_at timestamptz NOT NULL,
    outcome    bytea, -- sealed; null while the form is being acted on
    result     bytea  -- sealed: the page or file that it produced. One that holds a secret is erased when it is shown
);
CREATE INDEX form_outcomes_age ON form_outcomes (created_at);
