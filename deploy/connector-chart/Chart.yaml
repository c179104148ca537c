apiVersion: v2
name: curfew-connector
description: Connects a private cluster to Curfew, within a ceiling that the cluster's owner sets.
version: 0.1.0
kubeVersion: ">=1.27.0-0"
