# From the repository's root: docker build -f deploy/Dockerfile -t curfew .
# The image holds no PostgreSQL, so it needs CURFEW_DATABASE_URL and CURFEW_SECRET_KEY.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH VERSION
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/curfew/curfew/internal/platform/buildinfo.release=$VERSION" -o /curfew ./cmd/curfew

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /curfew /usr/local/bin/curfew
USER 65532:65532
# Uploads and git downloads wait in /tmp.
COPY --from=build --chown=65532:65532 /var/tmp /tmp
ENV CURFEW_LISTEN=:8080 CURFEW_KUBE_LISTEN=:8443
EXPOSE 8080 8443
ENTRYPOINT ["/usr/local/bin/curfew"]
CMD ["serve"]
