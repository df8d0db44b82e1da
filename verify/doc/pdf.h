/* Plain text as a PDF. */
#ifndef VXSTALL_DOC_PDF_H
#define VXSTALL_DOC_PDF_H

/* Long lines are folded. A letter that the standard fonts lack becomes a question mark. */
char *pdf_of_text(const char *text);

#endif
