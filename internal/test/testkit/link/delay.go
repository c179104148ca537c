package link

import (
	"net"
	"time"
)

// delayed is a connection whose bytes take a while to arrive, however many are on their way.
type delayed struct {
	net.Conn
	latency time.Duration
	flight  chan packet
}

type packet struct {
	data []byte
	due  time.Time
}

func delay(conn net.Conn, latency time.Duration) net.Conn {
	if latency == 0 {
		return conn
	}
	d := &delayed{conn, latency, make(chan packet, 1<<14)}
	go func() {
		defer conn.Close()
		for p := range d.flight {
			time.Sleep(time.Until(p.due))
			_, _ = conn.Write(p.data) // a broken connection fails its reads too
		}
	}()
	return d
}

func (d *delayed) Write(p []byte) (int, error) {
	d.flight <- packet{append([]byte(nil), p...), time.Now().Add(d.latency)}
	return len(p), nil
}

// Close is for the one writer to call. What is on its way still arrives.
func (d *delayed) Close() error {
	close(d.flight)
	return nil
}
