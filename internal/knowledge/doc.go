// Package knowledge is the wing that keeps a workspace's documents and git sources, searches them, and holds the
// endpoints through which AI clients do. PostgreSQL holds the text. Each replica ranks from an index in memory that it
// brings up to date before it answers.
package knowledge
