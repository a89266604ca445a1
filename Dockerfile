FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN ./dev build && .ci/image-root.sh build/reckon /image

# No shell and no package manager: the binary, the libraries that it loads and the public authorities.
FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin
ENTRYPOINT ["reckon"]
CMD ["--help"]
