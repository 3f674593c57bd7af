FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

# It has the C runtime and the certificates of public authorities, and no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/townclock /usr/local/bin/townclock
ENV TOWNCLOCK_LISTEN=0.0.0.0:50051 TOWNCLOCK_LOG_FORMAT=json
EXPOSE 50051
ENTRYPOINT ["townclock"]
CMD ["serve"]
