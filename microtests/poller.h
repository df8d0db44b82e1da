/*
 * One thread of Vortex's runtime polls without a pause while the model's thread works, which would
 * double the CPU time of a run.
 */
#ifndef VXSTALL_MICROTESTS_POLLER_H
#define VXSTALL_MICROTESTS_POLLER_H

/* Call this as soon as the queue is made, which starts that thread. It then rests in each launch.
 */
void poller_start_resting(void);

/* Call this after the last launch. */
void poller_stop_resting(void);

#endif
