/* Part of display.c: asks a real Wayland compositor when it showed each frame. Nothing is modelled. */
#include "presentation-time.h"

static struct wl_display *wayland;
static struct wl_surface *surface;
static struct wl_event_queue *event_queue;
static struct wp_presentation *presentation;

struct pending_frame {
    double presented;
    long long watched;
};

static void on_global(void *data, struct wl_registry *registry, uint32_t name, const char *interface, uint32_t version) {
    (void)data, (void)version;
    if (!strcmp(interface, wp_presentation_interface.name))
        presentation = wl_registry_bind(registry, name, &wp_presentation_interface, 1);
}

static void on_discarded(void *frame, struct wp_presentation_feedback *feedback) {
    wp_presentation_feedback_destroy(feedback);
    free(frame);
}

static void on_presented(void *data, struct wp_presentation_feedback *feedback, uint32_t high, uint32_t seconds,
                         uint32_t nanos, uint32_t refresh, uint32_t count_high, uint32_t count, uint32_t flags) {
    (void)high, (void)refresh, (void)count_high, (void)count, (void)flags;
    struct pending_frame *frame = data;
    log_frame(frame->presented, seconds * 1e3 + nanos / 1e6, frame->watched);
    on_discarded(frame, feedback);
}

static void ignore(void) {}

static VkResult CreateWaylandSurfaceKHR(VkInstance instance, const VkWaylandSurfaceCreateInfoKHR *info,
                                        const VkAllocationCallbacks *a, VkSurfaceKHR *out) {
    static const struct wl_registry_listener listener = {on_global, (void *)ignore};
    wayland = info->display, surface = info->surface, event_queue = wl_display_create_queue(wayland);
    struct wl_display *ours = wl_proxy_create_wrapper(wayland);
    wl_proxy_set_queue((struct wl_proxy *)ours, event_queue);
    wl_registry_add_listener(wl_display_get_registry(ours), &listener, NULL);
    wl_display_roundtrip_queue(wayland, event_queue);
    return next_CreateWaylandSurfaceKHR(instance, info, a, out);
}

/* Requests presentation feedback for the frame that is about to be presented. */
static void ask_for_feedback(long long watched) {
    static const struct wp_presentation_feedback_listener listener = {(void *)ignore, on_presented, on_discarded};
    struct pending_frame *frame = malloc(sizeof *frame);
    *frame = (struct pending_frame){now_ms(), watched};
    wl_display_dispatch_queue_pending(wayland, event_queue);
    wp_presentation_feedback_add_listener(wp_presentation_feedback(presentation, surface), &listener, frame);
}
