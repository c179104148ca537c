# From the repository's root: docker build -f deploy/Dockerfile -t curfew .
# It needs no BuildKit. `make image` builds the same image with no Docker at all, for two architectures at once.
# The image holds no PostgreSQL, so the server needs CURFEW_DATABASE_URL and CURFEW_SECRET_KEY.
ARG GO_IMAGE=docker.io/library/golang:1.26
FROM $GO_IMAGE AS build
ARG VERSION
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN mkdir -p /image/etc/ssl/certs && mkdir -m 1777 /image/tmp && \
    cp /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ && \
    CGO_ENABLED=0 go build -trimpath -o /image/usr/local/bin/curfew \
      -ldflags "-s -w -X github.com/curfew/curfew/internal/platform/buildinfo.release=$VERSION" ./cmd/curfew

FROM scratch
# Uploads and git downloads wait in /tmp.
COPY --from=build /image/ /
USER 65532:65532
ENV PATH=/usr/local/bin CURFEW_LISTEN=:8080 CURFEW_KUBE_LISTEN=:8443
EXPOSE 8080 8443
ENTRYPOINT ["/usr/local/bin/curfew"]
CMD ["serve"]
