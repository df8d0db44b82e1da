/* PDF files in one of the standard fonts. They are ASCII text. */
#ifndef VXSTALL_DOC_PDF_H
#define VXSTALL_DOC_PDF_H

#include <glib.h>

struct pdf_layout {
    double width; /* in points */
    double height;
    const char *font; /* which the pages call /F */
};

/* Each page is a text of PDF's drawing operators. */
char *pdf_of_pages(struct pdf_layout layout, const GPtrArray *pages);

/* Long lines are folded. NULL if the text has a character that the standard fonts lack. */
char *pdf_of_text(const char *text);

#endif
