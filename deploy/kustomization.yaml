apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - sessions.yaml
  - gateway.yaml
images:
  # Name the image that you built.
  - name: toolcrib
    newName: localhost/toolcrib
    newTag: '1'
configMapGenerator:
  - name: pod-template
    namespace: toolcrib
    files: [pod-template.yaml]
# Sessions run the gateway's image.
replacements:
  - source:
      kind: Deployment
      fieldPath: spec.template.spec.containers.[name=gateway].image
    targets:
      - select:
          kind: Deployment
        fieldPaths:
          - spec.template.spec.containers.[name=gateway].env.[name=SESSION_IMAGE].value
