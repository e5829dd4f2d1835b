"""Cluster validation: are the clusters real, how many are there, and which clustering is best?"""
