apiVersion: v1
kind: Namespace
metadata:
  name: toolcrib
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gateway
  namespace: toolcrib
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: toolcrib-gateway
  namespace: toolcrib-sessions
rules:
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, create, delete]
  # One for each session: its sandboxes, their variables and its Pod's token.
  - apiGroups: ['']
    resources: [secrets]
    verbs: [get, list, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: toolcrib-gateway
  namespace: toolcrib-sessions
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: toolcrib-gateway
subjects:
  - kind: ServiceAccount
    name: gateway
    namespace: toolcrib
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: toolcrib
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: toolcrib
      app.kubernetes.io/component: gateway
  template:
    metadata:
      labels:
        app.kubernetes.io/name: toolcrib
        app.kubernetes.io/component: gateway
    spec:
      serviceAccountName: gateway
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: gateway
          image: toolcrib
          command: [toolcrib]
          args:
            - serve
            - --host=$(POD_IP)
            - --kubernetes=toolcrib-sessions
            - --image=$(SESSION_IMAGE)
            - --pod-template=/etc/toolcrib/pod-template.yaml
          env:
            # kustomization.yaml fills it in.
            - name: SESSION_IMAGE
              value: toolcrib
            - name: POD_IP
              valueFrom:
                fieldRef:
                  fieldPath: status.podIP
            - name: TOOLCRIB_TOKEN
              valueFrom:
                secretKeyRef:
                  name: gateway-token
                  key: token
          ports:
            - name: http
              containerPort: 8000
          readinessProbe:
            httpGet:
              path: /health
              port: http
            periodSeconds: 5
            timeoutSeconds: 3
          # Until the Service has stopped sending it requests.
          lifecycle:
            preStop:
              exec:
                command: [sleep, '5']
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: pod-template
              mountPath: /etc/toolcrib
      volumes:
        - name: pod-template
          configMap:
            name: pod-template
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: toolcrib
spec:
  selector:
    app.kubernetes.io/name: toolcrib
    app.kubernetes.io/component: gateway
  ports:
    - name: http
      port: 8000
      targetPort: http
