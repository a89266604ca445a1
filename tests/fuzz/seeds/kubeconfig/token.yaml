kind: Config
current-context: c
contexts:
- name: c
  context: {cluster: k, user: u, namespace: "n"}
clusters:
- name: k
  cluster:
    server: http://127.0.0.1:8080/prefix/
    proxy-url: socks5://proxy.invalid
users:
- name: u
  user: {token: t, tokenFile: ../token, client-certificate-data: YQ==, client-key: key.pem}
