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
          image: townclock:0.2.0
          ports:
            - {name: api, containerPort: 50051}
          envFrom:
            - secretRef: {name: townclock}
          env:
            - name: TOWNCLOCK_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            # These go with the memory below. What the first leaves of it is for its margin, calls, streams and saves.
            - {name: TOWNCLOCK_MAX_MEMORY_MIB, value: "1150"}
            - {name: TOWNCLOCK_MAX_NPCS, value: "2000000"}
            - {name: TOWNCLOCK_MAX_WORLDS, value: "400"}
            - {name: TOWNCLOCK_MAX_STREAMS, value: "1500"}
            - {name: TOWNCLOCK_MAX_CONNECTIONS, value: "1500"}
          volumeMounts:
            - {name: database-authority, mountPath: /etc/townclock, readOnly: true}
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
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          securityContext: {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
      volumes:
        # For a database whose certificate is not from a public authority.
        - name: database-authority
          secret: {secretName: townclock-database-authority, optional: true}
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
