/* A first-in, first-out queue of anything that holds a link. It needs no memory of its own. */
#ifndef ADM_QUEUE_H
#define ADM_QUEUE_H

#include <adamem/port.h>

/* Zero is an empty queue. */
struct adm_queue {
    struct adamem_link *head;
    struct adamem_link *tail;
};

/* Moves all of `more` to the end of the queue. It must not be empty. */
static inline void adm_queue_append(struct adm_queue *queue, struct adm_queue more)
{
    if (queue->head == NULL) {
        queue->head = more.head;
    } else {
        queue->tail->next = more.head;
    }
    queue->tail = more.tail;
}

static inline void adm_queue_push(struct adm_queue *queue, struct adamem_link *link)
{
    link->next = NULL;
    adm_queue_append(queue, (struct adm_queue){link, link});
}

/* NULL if it is empty. */
static inline struct adamem_link *adm_queue_pop(struct adm_queue *queue)
{
    struct adamem_link *link = queue->head;
    if (link != NULL) {
        queue->head = link->next;
    }
    return link;
}

/* A request starts with its link. */
static inline struct adamem_request *adm_request_of(struct adamem_link *link)
{
    return (struct adamem_request *)link;
}

#endif
