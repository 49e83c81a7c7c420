/* The library's messages in the command's words: an option such as `force` is shown as the flag --force. */
#ifndef TURBID_CLI_MESSAGE_H
#define TURBID_CLI_MESSAGE_H

#include <turbid/turbid.h>

/* Prints "turbid: ", the prefix and the message as one line on stderr; nothing for an empty message. */
void print_message(const char *prefix, const char *message);

/* Prints notes and warnings on stderr, and texts on stdout, or on the stream that a copy has as its context.
 */
extern const TurbidListener PRINTER;

#endif
