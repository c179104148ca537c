// Package replicas lets the gateway serve through an outage of the database, for as long as that is safe.
//
// A replica that has lost the database asks all the others. Each that has lost it too answers with the changes of
// access that it has lately committed, and with the replicas that it knows, who are then asked as well. Together the
// answers hold every change that a poll would have found, so they confirm the view as a poll does. One replica that has
// the database, or gives no answer, leaves the view to lapse.
//
// That is sound only if nobody whom a replica would not ask can commit a change. So a replica commits none until it has
// joined, which means that each replica that may be serving knows of it, directly or through one that it asks.
//
// All times here are the machine's own, monotonic ones.
package replicas
