package web

// cleanup reads the box that turns clean-up off. Without it the default holds.
func (r *request) cleanup() *bool {
	if r.value("no_cleanup") != "true" {
		return nil
	}
	return new(false)
}
