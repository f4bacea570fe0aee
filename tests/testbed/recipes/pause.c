/* The process that holds a pod's namespaces open. */
#include <signal.h>
#include <unistd.h>

static void quit(int number) { _exit(0); }

int main(void) {
  signal(SIGINT, quit);
  signal(SIGTERM, quit);
  signal(SIGCHLD, SIG_IGN);
  for (;;) pause();
}
