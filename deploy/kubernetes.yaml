# Three replicas. docs/replicas.md says how to make the image and the secret that this names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: townclock
spec:
  replicas: 3
  selector:
    matchLabels: {app: townclock}
  template:
    metadata:
      labels: {app: townclock}
    spec:
      # A service named townclock would add variables of its own that start with TOWNCLOCK_.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, runAsUser: 65532}
      containers:
        - name: townclock
          image: townclock:0.1.0
          ports:
            - {name: api, containerPort: 50051}
          envFrom:
            - secretRef: {name: townclock}
          env:
            - name: TOWNCLOCK_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          livenessProbe:
            httpGet: {path: /livez, port: api}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: api}
            periodSeconds: 2
          lifecycle:
            # The service stops sending calls before the replica stops taking them.
            preStop:
              sleep: {seconds: 5}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
---
apiVersion: v1
kind: Service
metadata:
  name: townclock
spec:
  selector: {app: townclock}
  ports:
    - {name: api, port: 50051, targetPort: api}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: townclock
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: townclock}
