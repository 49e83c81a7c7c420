/* The library's messages in the command's words: an option such as `force` is shown as the flag --force. */
#ifndef TURBID_CLI_MESSAGE_H
#define TURBID_CLI_MESSAGE_H

#include <turbid/turbid.h>

/* Prints "turbid: ", the prefix and the message as one line on stderr. */
void print_message(const char *prefix, const char *message);

/* Prints texts on stdout, and notes and warnings on stderr. */
extern const TurbidListener PRINTER;

#endif
