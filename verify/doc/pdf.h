/* Plain text as a PDF. */
#ifndef VXSTALL_DOC_PDF_H
#define VXSTALL_DOC_PDF_H

/* Long lines are folded. NULL if the text has a character that the standard fonts lack. */
char *pdf_of_text(const char *text);

#endif
