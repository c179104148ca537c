// Package tunnel carries requests to a cluster whose connector has dialled in.
//
// The connector opens a WebSocket, which passes proxies and load balancers. Inside it the roles swap: Curfew is an
// HTTP/2 client and the connector its server. HTTP/2 gives each request its own flow control, cancellation and
// half-close, with no round trip to open it, and its pings notice a link that has gone silent.
//
// A replica that holds no link to a cluster passes the request to one that does. PostgreSQL says who holds which.
package tunnel
