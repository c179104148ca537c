apiVersion: v2
name: curfew
description: Kubernetes access that ends on time, and says so first.
version: 0.2.0
kubeVersion: ">=1.25.0-0"
