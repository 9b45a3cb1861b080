# Where sessions run. Keep nothing else here: the gateway can read every Secret in it.
apiVersion: v1
kind: Namespace
metadata:
  name: toolcrib-sessions
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
  namespace: toolcrib-sessions
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: from-gateway
  namespace: toolcrib-sessions
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: toolcrib
      app.kubernetes.io/component: session
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: toolcrib
          podSelector:
            matchLabels:
              app.kubernetes.io/name: toolcrib
              app.kubernetes.io/component: gateway
      ports:
        - port: 8000
