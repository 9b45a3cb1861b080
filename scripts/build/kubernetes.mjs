// The entry of dist/lib-kubernetes.js: of the client's many API groups, the one that the gateway uses.
export { ApiException, CoreV1Api, KubeConfig, Observable } from '@kubernetes/client-node';
