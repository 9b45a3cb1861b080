# What each session's Pod starts from. The gateway adds the image, the command, the token and the security settings.
apiVersion: v1
kind: Pod
spec:
  # For a kernel of each session's own, name a RuntimeClass of your cluster:
  # runtimeClassName: gvisor
  containers:
    - name: session
      resources:
        requests:
          cpu: 50m
          memory: 256Mi
        limits:
          cpu: '1'
          memory: 2Gi
  # For files that outlive a Pod, name a claim that every node can mount. Each session gets a folder in it:
  # volumes:
  #   - name: workspace
  #     persistentVolumeClaim:
  #       claimName: sessions
