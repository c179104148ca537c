// Package audit is the wing that stores what was done, by whom and when. Every event is written here, and none holds a
// body or a secret. Since every change passes this way, the table of sensitive acts is here too. The wing also seals
// the events, sends them to a sink, and keeps the recordings of shells.
package audit
