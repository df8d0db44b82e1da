/*
 * One thread of Vortex's runtime polls without a pause while the model's thread works, which would
 * double the CPU time of a run.
 */
#ifndef VXSTALL_MICROTESTS_POLLER_H
#define VXSTALL_MICROTESTS_POLLER_H

#define POLLER_PAUSE_EVERY_NS 300000

/* Call this as soon as the queue is made, which starts that thread. */
void poller_find(void);

/* The main thread calls this that often while it waits for the last launch of its process. */
void poller_pause(void);

#endif
